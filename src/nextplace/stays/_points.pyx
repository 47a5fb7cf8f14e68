"""Finds stay-points in one pass over each person's fixes."""

from libc.math cimport M_PI, cos, isnan, sin
from libc.stdint cimport int64_t

cdef double RADIANS = M_PI / 180
cdef double[721] SINES, COSINES  # Of each whole degree from -360 to 360.
for degree in range(721):
    SINES[degree], COSINES[degree] = sin((degree - 360) * RADIANS), cos((degree - 360) * RADIANS)

cdef struct Vector:
    double x, y, z


cdef inline (double, double) sine_cosine(double degrees) noexcept nogil:
    """Turn the nearest whole degree by the remainder, whose series is exact in three terms. Far cheaper than libm."""
    cdef int whole = <int>(degrees + 360.5)
    cdef double rest = (degrees - (whole - 360)) * RADIANS, square = rest * rest
    cdef double sine = rest * (1 - square * (1.0 / 6 - square * (1.0 / 120)))
    cdef double cosine = 1 - square * (0.5 - square * (1.0 / 24 - square * (1.0 / 720)))
    return SINES[whole] * cosine + COSINES[whole] * sine, COSINES[whole] * cosine - SINES[whole] * sine


cdef inline Vector unit_vector(double lat, double lon) noexcept nogil:
    cdef double sin_lat, cos_lat, sin_lon, cos_lon
    sin_lat, cos_lat = sine_cosine(lat)
    sin_lon, cos_lon = sine_cosine(lon)
    return Vector(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat)


cdef inline double squared_distance(Vector a, Vector b) noexcept nogil:
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z)


def find_stays(
    const int64_t[::1] offsets,
    const int64_t[::1] rows,
    const int64_t[::1] time,
    const double[::1] lat,
    const double[::1] lon,
    double chord,
    int64_t min_duration,
    int64_t max_gap,
    int64_t[:, ::1] bounds,
    double[:, ::1] sums,
):
    """Write each stay's first and last position in `rows` and the sum of its unit vectors. Returns how many."""
    cdef int64_t person, at, row, first, last, start = 0, end = 0, n_stays = 0
    cdef Vector fix, anchor, total
    cdef bint is_over
    fix = anchor = total = Vector(0, 0, 0)
    with nogil:
        for person in range(offsets.shape[0] - 1):
            first = last = -1
            row = 0
            # One step past the last fix closes a stay that the trace ends in.
            for at in range(offsets[person], offsets[person + 1] + 1):
                is_over = at == offsets[person + 1]
                if not is_over:
                    row = rows[at]
                    if isnan(lat[row] + lon[row]) or (first >= 0 and time[row] == end):
                        continue
                    fix = unit_vector(lat[row], lon[row])
                    if first >= 0 and time[row] - end <= max_gap and squared_distance(fix, anchor) < chord * chord:
                        last, end = at, time[row]
                        total = Vector(total.x + fix.x, total.y + fix.y, total.z + fix.z)
                        continue
                if first >= 0 and end - start > min_duration:
                    bounds[n_stays, 0], bounds[n_stays, 1] = first, last
                    sums[n_stays, 0], sums[n_stays, 1], sums[n_stays, 2] = total.x, total.y, total.z
                    n_stays += 1
                if not is_over:
                    first = last = at
                    start = end = time[row]
                    anchor = total = fix
    return n_stays
