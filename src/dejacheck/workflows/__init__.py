"""Jobs that take several steps: importing, scanning, clustering, running on Ray."""
