format: 1
counts: bogota/counts.csv.gz
sites: bogota/sites.csv
zones: bogota/districts.geojson
tz: America/Bogota
country: CO
# The experiments on simulated counts are kept from the Melbourne study.
trials: 3
