//! Evidence as a picture.
