"""What heads attend to on unlabelled text (Clark et al. 2019, sections 3 and 6)."""
