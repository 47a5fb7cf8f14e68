"""From position fixes to stays, and from stays to places."""
