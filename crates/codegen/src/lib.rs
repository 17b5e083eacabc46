//! Native code for networks and their data.
