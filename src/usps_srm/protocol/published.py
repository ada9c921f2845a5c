"""Published figures that belong to no row of the table."""

HUMAN_PCT = 2.5  # section 12
PAPER_TRAIN_COUNT = 9709
PAPER_BASELINE = "backprop"  # the row on which the paper claims its gains
PAPER_EPOCHS, PAPER_PARAMETERS = 30, 2578  # LeCun et al., NIPS 2
REJECTION_PCT = 9.6  # for 1% error: Drucker, Schapire and Simard, NIPS 5

PUBLISHED_PCT = {  # after training on the 7291 digits
    "Virtual SVM (Schölkopf et al., NIPS 10)": 3.0,
    "Scattering (Bruna and Mallat)": 2.3,
    "Tangent distance (Keysers et al. 2000)": 2.2,
    "Tangents and patches (Keysers et al. 2002)": 2.0,
}
BEST_PUBLISHED_PCT = min(PUBLISHED_PCT.values())  # that we could confirm
BEST_PUBLISHED_BY = "Keysers et al. 2002"
