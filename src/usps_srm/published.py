"""Published figures that belong to no row of the table."""

HUMAN_PCT = 2.5  # section 12
PAPER_TRAIN_COUNT = 9709
PAPER_BASELINE = "backprop"  # the row on which the paper claims its gains
PAPER_EPOCHS, PAPER_PARAMETERS = 30, 2578  # LeCun et al., NIPS 2
BEST_PUBLISHED_PCT = 2.3  # on the 7291 digits: Bruna and Mallat's scattering transform
REJECTION_PCT = 9.6  # for 1% error: Drucker, Schapire and Simard, NIPS 5
