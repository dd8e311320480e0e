"""The stages of a build, each named for what it makes. They join the other packages."""
