# Only some patients who had a liver scan were later verified by biopsy, and more often after a positive scan.
# Among the verified, the scan's sensitivity looks like 0.895; the data alone allow 0.58 to 0.94.
# Counts from Drum and Christacopoulos (1972).
name: Liver scans
outcomes: {scan: [positive, negative], liver: [ill, well]}
messages:
  verified: {reveal: [scan, liver]}
  unverified: {reveal: [scan]}
observed:
  counts:
    verified(scan=positive, liver=ill): 231
    verified(scan=positive, liver=well): 32
    verified(scan=negative, liver=ill): 27
    verified(scan=negative, liver=well): 54
    unverified(scan=positive): 166
    unverified(scan=negative): 140
claims:
  sensitivity: {event: {scan: positive}, given: {liver: ill}, above: 0.5}
  specificity: {event: {scan: negative}, given: {liver: well}}
