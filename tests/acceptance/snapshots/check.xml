<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="safeprob" tests="8" failures="3" errors="3" skipped="0">
  <testsuite name="Three doors" file="doors.yaml" tests="3" failures="2" errors="0" skipped="0">
    <testcase classname="doors" name="claim staying is fair" file="doors.yaml" line="10">
      <failure type="failed" message="claim staying is fair: the gate failed. It is unproven that P(a given message=opens c) &gt;= 0.25: its bounds are [0.0000, 0.5000]. It holds only up to a bias of 3.">doors.yaml:10: claim staying is fair: the gate failed. It is unproven that P(a given message=opens c) &gt;= 0.25: its bounds are [0.0000, 0.5000]. It holds only up to a bias of 3.</failure>
    </testcase>
    <testcase classname="doors" name="update naive" file="doors.yaml" line="12">
      <failure type="failed" message="update naive: expected safe, found unsafe. It is unsafe for 'car behind a', by a gap of 1/2. Suppose that for 'a' the message is always 'opens b'. Then given 'opens c', the chance of 'yes' is 0, not 1/2.">doors.yaml:12: update naive: expected safe, found unsafe. It is unsafe for 'car behind a', by a gap of 1/2. Suppose that for 'a' the message is always 'opens b'. Then given 'opens c', the chance of 'yes' is 0, not 1/2.</failure>
    </testcase>
    <testcase classname="doors" name="update marginal" file="doors.yaml" line="13" />
  </testsuite>
  <testsuite name="One toss" file="coin.yaml" tests="3" failures="1" errors="1" skipped="0">
    <testcase classname="coin" name="method laplace, coverage" file="coin.yaml" line="11">
      <failure type="failed" message="method laplace, coverage: expected safe, found unsafe. Its worst coverage is ~0, at θ = ~0; the level is 0.75.">coin.yaml:11: method laplace, coverage: expected safe, found unsafe. Its worst coverage is ~0, at θ = ~0; the level is 0.75.</failure>
    </testcase>
    <testcase classname="coin" name="method laplace, hypothesis" file="coin.yaml" line="12">
      <error type="undecided" message="method laplace, hypothesis: expected safe, found undecided. Its false confidence is ~0.5, just below θ = ~0.5; the limit is 0.25 (belief after 1 success is within rounding of the level, and false confidence is ~0.5 if it reaches the level but ~0 if not; a slightly different level may settle it).">coin.yaml:12: method laplace, hypothesis: expected safe, found undecided. Its false confidence is ~0.5, just below θ = ~0.5; the limit is 0.25 (belief after 1 success is within rounding of the level, and false confidence is ~0.5 if it reaches the level but ~0 if not; a slightly different level may settle it).</error>
    </testcase>
    <testcase classname="coin" name="method possibility" file="coin.yaml" line="13" />
  </testsuite>
  <testsuite name="typos" file="typos.yaml" tests="2" failures="0" errors="2" skipped="0">
    <testcase classname="typos" name="invalid spec (1)" file="typos.yaml" line="3">
      <error type="bad spec" message="unknown key 'tolerence' (did you mean 'tolerance'?)">typos.yaml:3: unknown key 'tolerence' (did you mean 'tolerance'?)</error>
    </testcase>
    <testcase classname="typos" name="invalid spec (2)" file="typos.yaml" line="4">
      <error type="bad spec" message="unknown update 'naiv' (did you mean 'naive'?)">typos.yaml:4: unknown update 'naiv' (did you mean 'naive'?)</error>
    </testcase>
  </testsuite>
</testsuites>
