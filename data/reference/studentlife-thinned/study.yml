format: 1
traces: studentlife
tz: America/New_York
thin_to_q: 0.7
