from libc.stdint cimport int32_t, int64_t, uint64_t


# 64 cells of one row of the score matrix. A cell's level is the best score in the rectangle from the origin to it.
cdef struct Cells:
    uint64_t flat  # The level is that of the cell to the left, and not one more.
    uint64_t top  # The score is the level.
    uint64_t near  # The score is the level or one less. Any other score is two less.
    uint64_t column_top  # The level is reached in this column.
    int64_t level  # just left of these cells


cdef struct Piece:
    int32_t start
    int32_t stop
    int32_t score


cdef class Aligner:
    cdef list memory
    cdef const int32_t* train
    cdef const int32_t* test
    cdef Py_ssize_t n_train, n_test, n_words, n_places, stride, n_checkpoints, first_row
    cdef uint64_t* masks
    cdef uint64_t* scratch
    cdef Cells* rows
    cdef Cells* checkpoints
    cdef Piece* pending
    cdef int32_t* partners

    cdef void* allocate(self, Py_ssize_t n_bytes) except NULL
    cdef void load(self, const int32_t* train, Py_ssize_t n_train, Py_ssize_t n_places) noexcept nogil
    cdef Py_ssize_t best_score(self, const int32_t* test, Py_ssize_t n_test) noexcept nogil
    cdef Py_ssize_t iterated_score(self, const int32_t* test, Py_ssize_t n_test, Piece* rounds) noexcept nogil
