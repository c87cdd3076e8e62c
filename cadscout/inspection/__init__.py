"""Inspects the CAD files on a disk or in a catalogue, and keeps what was found."""
