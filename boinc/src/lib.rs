//! Safe bindings to BOINC's application API.
