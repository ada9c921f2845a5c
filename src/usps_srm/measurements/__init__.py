"""What the longer studies measure. Apart from them, since planning a run imports every study."""
