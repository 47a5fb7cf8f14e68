"""From stays or records to sequences of symbols."""
