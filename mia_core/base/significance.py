"""Every significance level that can move a verdict, with its reason.

Each is the chance that its test fires on data with nothing to find, over all that the test tries.
docs/verdict.md shows how they add up to the verdict's error rate.
"""

# --- Evidence of a leak

# The usual level. It serves the overall test of the attacks, the three criteria taken together, and
# the twin test. None of them fails a release unless one of the user's limits is broken too.
DETECTION = 0.05
# Exact copies against the holdout's. They fail only beside a detection, so they add no false alarm.
COPIES = 0.025
# From this overall p-value, a figure past its limit is only a wide margin, and an excess of exact
# copies needs the next level to bar a pass.
PLAINLY_CHANCE = 0.5
COPIES_SUSPECTED = 0.005
# These two fail a release without a detection, so each adds to the false alarms and gets few.
NEAR_COPIES = 0.005
GROUPS = 0.01
# One person is enough to fail a release, whatever the attacks achieve, so the proof is strict.
DISCLOSURE = 0.001
RECOGNITION = 0.001
IDENTIFIERS = 0.001
# Weaker evidence of the same kinds only bars a pass, so it may be wrong more often.
DISCLOSURE_SUSPECTED = 0.02
RECOGNITION_SUSPECTED = 0.01
# These learn chance from the real rows alone, which is rougher than learning it from a holdout.
NEAR_COPIES_SUSPECTED = 0.001
PLAIN_COPIES = 1e-4
NEW_ROWS = 1e-4
# The release's rows are the members' own, or its numbers count them. Either bars a pass.
REAL_ROWS = 1e-6
COUNTS = 1e-4
# A claimed epsilon is refuted at the usual level. Only a claim that is nearly exact can spend it.
EPSILON = 0.05
# Each round is another try for chance, so a check must fire in more rounds than this explains.
RECURRENCE = 0.005

# --- Evidence that the test is not valid. A false alarm here would hide a fail, so all are low.

# For the columns of a table, for its negative control, and for each test of a model's two sets.
DRIFT = 0.005
# Real look-alikes who are never across the two tables. At this level it only questions a Fail that
# rests on a few copies, and it cannot fire on a table that has no look-alikes.
LOOK_ALIKES = 0.05
# Outsiders who are copied too clear the release, unless the members' excess is this significant.
BEYOND_OUTSIDERS = 0.05
SHARED_ROWS = 0.001
HOLDOUT_SEEN = 1e-4
# This only bars a pass, until the user states that the holdout was set aside.
HOLDOUT_SUSPECTED = 0.001
# Likewise for a model's "loss" that is higher for members, as a probability would be.
LOSS_REVERSED = 0.025

# --- How the data is counted

# Equal rows are one person. Merging lookalikes only costs power, whereas counting copies apart
# would narrow every interval, so this is the loosest.
REPEATS = 0.01
# A column stays the same within a key, or its values are among another's. Many pairs of columns are
# tried, and a true key clears these by far.
STEADY = 1e-4
KEY_MATCH = 1e-6
# A column that repeats less than draws would is a series, and takes no part in the twin test.
SERIES = 0.01
# A shifted rate or median, over the whole table. It caps the usefulness, and moves no verdict.
SHIFTS = 0.01
