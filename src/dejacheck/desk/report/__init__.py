"""What a tip line did in a period, in figures that name no sender."""
