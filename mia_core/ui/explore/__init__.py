"""The parts of Explore k: the slider, its frames, and the sweep."""
