"""The limits of the worst-case optimal update, in `robust` and wherever a spec names it."""

MAX_ASKED_COLUMNS = 100_000
"""The columns that describe the cases in which a task is asked, where the selector's `depends_on` takes a copy of
the credal set for each extreme way of asking. Each class that is free doubles the copies."""

MAX_SADDLE_PROOF_CELLS = 3000
"""Up to this many cells, exact linear programs try to prove that nearby fractions are optimal. Larger games seldom
have short fractions as their answer."""

MAX_SADDLE_PROOF_LOGARITHMS = 60
"""A proof for log loss takes one optimisation for each independent logarithm."""

MAX_TRUTH_SEARCH_WORK = 3 * 10**7
"""Entries times the cost of one optimisation, in the search for reports whose truth is the same under every member.
It only makes an answer exact, so it gets a small part of a question's work limit."""

MAX_UNDOMINATED_CELLS = 1000
MAX_UNDOMINATED_ROUNDS = 10
"""For the search for undominated predictions, each of whose rounds is as hard as the game itself."""

MAX_UNDOMINATED_GUESS_TERMS = 10_000
"""Values times cells in that search under zero-one loss, which is the size of its exact linear programs."""

MAX_COMPARED_LOSS_CELLS = 3000
"""Up to this many cells `robust` solves the game under both log and Brier loss, to say whether the worst selector
depends on the loss. It doubles the time."""

MAX_SYMMETRY_WORK = 5 * 10**7
"""Edges times rounds in the search for a game's symmetries. Past it the game is solved without them."""

MAX_GAME_TANGLE = 5 * 10**10
"""Constraints times the square of the band into which they can be ordered: about the work of one elimination. It is
known before any system is factorised, so that a hopeless game is refused at once."""

MAX_GAME_WORK = 5 * 10**11
GAME_FACTOR_ENTRY_WORK = 1000
"""For all Newton steps on one game: about two minutes. A step counts the multiplications of its elimination, and
the second figure for each entry of the factors, which covers building and solving the system."""

MAX_POLISHED_GAME_COLUMNS = 3000
"""Up to this size, Newton's method goes on to the last digits, which a proof by nearby fractions needs. A larger
game offers its first point that is good enough to certify."""
