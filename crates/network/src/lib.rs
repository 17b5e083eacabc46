//! Networks of sequential units: expansion and optimisation.
