"""Sections 8 and 12: networks on 16x16 images. Start at `specification`, then `lenet`."""
