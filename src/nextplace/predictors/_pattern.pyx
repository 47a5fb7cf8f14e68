"""The pattern predictor's loop: gather each kind of evidence, weigh it, and correct the weights from the truth.

Times are hours on the local clock. An unknown time is NaN, which fails every comparison and so matches nothing.
"""

import numpy as np

from libc.math cimport expf, expm1f, fabsf, floor, isnan, log1pf, logf
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memset

# The kinds of evidence, in the order of their names in pattern_weights.py.
cdef enum:  # Will they leave?
    BIAS, OVERALL, AT_PLACE, AT_HOUR, AT_PLACE_HOUR, AT_PLACE_WEEK, DURATION, DURATION_HERE, AFTER_GAP
    USUALLY_HERE, N_LEAVE

cdef enum:  # Where to? The kinds before N_MATCHED are votes of remembered moves; the next few describe the context.
    ONE, TWO, THREE, SPACED, HOUR, WEEK, SOON, ONE_HOUR, ONE_WEEK, DIARY, ANY, N_MATCHED
    LONG_STAYS = N_MATCHED
    LATELY, LATELY_HOUR, LAST_SEEN, GOING_BACK, SAME_PLACE, NEW, NEW_RATE, N_WHERE

cdef enum:  # The kinds of sequence, each with its own starting weights.
    BINS, ARRIVALS, UNTIMED, RESTLESS

cdef enum:
    NONE = -1
    MEMORY = 2048     # The latest moves that are matched, which keeps the time linear in the length.
    REHEARSAL = 512   # The latest training moves on which the weights of the destination are corrected.
    STALE = 16        # How many of the latest moves are hidden while a frozen predictor rehearses.
    SPAN = 48         # The symbols compared for an equally spaced pattern.
    RECENT = 30       # The moves that count as lately.
    FORGOTTEN = 100   # A last visit more moves ago than this is as good as none.
    DAY = 24
    WEEK_HOURS = 168
    N_DURATIONS = 12
    N_GAPS = 4
    # Each place has a row of tallies, and one more row is for all places together.
    BY_DURATION = 1
    BY_GAP = BY_DURATION + N_DURATIONS
    BY_HOUR = BY_GAP + N_GAPS
    BY_WEEK = BY_HOUR + DAY
    ROW = BY_WEEK + WEEK_HOURS

cdef float MATCH_FACTOR = 0.55   # A spaced pattern's vote shrinks by this for each symbol fewer than the best matches.
cdef float LONGEST_STAY_H = 16
cdef float RESTLESS_SHARE = 0.4  # Without bins, someone who moves on this share of steps has no stays to speak of.

cdef struct Tally:
    float steps
    float leaves

cdef struct Slots:
    int duration
    int gap
    int hour
    int week

cdef struct Clock:
    float day   # Hours since midnight.
    float week  # Hours since Monday began.

cdef struct Move:
    int32_t at         # The position of the symbol that it led to.
    int32_t place
    int32_t before[3]  # The places that came before, latest first.
    int32_t matches    # Scratch: equal symbols when the past of this move is laid under the present one.
    Clock asked        # When it was to be predicted,
    Clock arrival      # when it arrived,
    Clock began        # and when the stay that it ended had begun.
    float stay_h
    float log_stay


cdef inline Clock clock(double hours) noexcept nogil:
    return Clock(hours - floor(hours / DAY) * DAY, hours - floor(hours / WEEK_HOURS) * WEEK_HOURS)


cdef inline float near(float first, float second, float period, float per_width) noexcept nogil:
    """1 for the same time of the day or week, falling evenly to 0 at a width's distance around the dial."""
    cdef float half = period / 2, one = 1, zero = 0
    cdef float nearness = one - (half - fabsf(half - fabsf(first - second))) * per_width
    return nearness if nearness > zero else zero


cdef inline float damped(float votes) noexcept nogil:
    return logf(1 + 2 * votes) if votes > 0 else 0


cdef inline void count(Tally* row, Slots at, bint left) noexcept nogil:
    cdef int slot
    cdef int[5] slots = [0, at.duration, at.gap, at.hour, at.week]
    for slot in slots:
        row[slot].steps += 1
        row[slot].leaves += left


cdef inline float shrunk(Tally tally, float towards, float strength) noexcept nogil:
    return (tally.leaves + strength * towards) / (tally.steps + strength)


cdef inline float log_odds_ratio(float p, float q) noexcept nogil:
    return logf((p * (1 - q) + <float>1e-12) / (q * (1 - p) + <float>1e-12))


cdef inline void correct(
    float* weights, float* doubt, const float* direction, int n, float error, float curvature
) noexcept nogil:
    """An online Newton step for a gradient of `error * direction`. `doubt`, the weights' covariance, shrinks."""
    cdef float step[N_WHERE]
    cdef float spread = 0, scale, shrink
    cdef int i, j
    memset(step, 0, sizeof(step))
    for i in range(n):
        for j in range(n):
            step[j] += doubt[i * n + j] * direction[i]
    for i in range(n):
        spread += direction[i] * step[i]
    scale = 1 / (1 + curvature * spread)
    for i in range(n):
        weights[i] += step[i] * scale * error
        shrink = step[i] * scale * curvature
        for j in range(n):
            doubt[i * n + j] -= shrink * step[j]


cdef class Matcher:
    """Working memory for people of up to `longest` symbols and `most_places` places, taken one at a time.

    Each prior has a row for each kind of sequence, holding the starting weights and then their standard deviations.
    """

    cdef const float[:, :, ::1] leave_prior, where_prior
    cdef uint8_t[::1] move_bytes, tally_bytes
    cdef Move* moves
    cdef Tally* tallies
    cdef float[:, ::1] evidence, stays
    cdef float[::1] chances
    cdef int32_t[::1] last_seen
    cdef float leave_evidence[N_LEAVE]
    cdef float leave_weights[N_LEAVE]
    cdef float leave_doubt[N_LEAVE * N_LEAVE]
    cdef float where_weights[N_WHERE]
    cdef float where_doubt[N_WHERE * N_WHERE]
    cdef float spaced_votes[SPAN + 1]
    cdef Slots slots
    cdef const int32_t* places
    cdef const double* hours
    cdef bint learning
    cdef int kind, best_matches
    cdef int32_t n_seen, n_moves, n_remembered, stay_start, tallied
    cdef float leave, bin_h, per_week_width, per_day_width, new_votes
    cdef Clock expected, soon
    cdef Move now

    def __init__(self, Py_ssize_t longest, Py_ssize_t most_places, bint learning, leave_prior, where_prior):
        self.learning, self.leave_prior, self.where_prior = learning, leave_prior, where_prior
        self.move_bytes = np.empty((longest + 1) * sizeof(Move), np.uint8)
        self.tally_bytes = np.empty((most_places + 1) * ROW * sizeof(Tally), np.uint8)
        self.moves, self.tallies = <Move*>&self.move_bytes[0], <Tally*>&self.tally_bytes[0]
        self.evidence = np.empty((most_places + 1, N_WHERE), np.float32)
        self.stays = np.empty((most_places + 1, 2), np.float32)
        self.chances = np.empty(most_places + 1, np.float32)
        self.last_seen = np.empty(most_places + 1, np.int32)
        for shortfall in range(SPAN + 1):
            self.spaced_votes[shortfall] = MATCH_FACTOR**shortfall

    cdef inline void meet(self, int32_t place) noexcept nogil:
        memset(&self.tallies[(place + 1) * ROW], 0, ROW * sizeof(Tally))
        self.stays[place, 0] = self.stays[place, 1] = 0
        self.n_seen = place + 1

    cdef void train(self, const int32_t* places, const double* hours, Py_ssize_t n_train, bint binned) noexcept nogil:
        """Go through the training sequence as if it were unfolding, predicting each step from those before it."""
        cdef Py_ssize_t t, n_moves = 0
        cdef bint timed = False
        cdef float step_h
        cdef int k
        self.places, self.hours, self.bin_h = places, hours, 1e9
        for t in range(1, n_train):
            n_moves += places[t] != places[t - 1]
            step_h = hours[t] - hours[t - 1]
            if step_h > 0:
                timed, self.bin_h = True, min(self.bin_h, step_h)
        if binned:
            self.kind = BINS
        elif RESTLESS_SHARE * n_train < n_moves < n_train - 1:
            self.kind, n_moves = RESTLESS, n_train - 1
        else:
            self.kind = ARRIVALS if timed else UNTIMED
        memset(self.leave_doubt, 0, sizeof(self.leave_doubt))
        memset(self.where_doubt, 0, sizeof(self.where_doubt))
        for k in range(N_LEAVE):
            self.leave_weights[k] = self.leave_prior[self.kind, 0, k]
            self.leave_doubt[k * (N_LEAVE + 1)] = self.leave_prior[self.kind, 1, k] ** 2
        for k in range(N_WHERE):
            self.where_weights[k] = self.where_prior[self.kind, 0, k]
            self.where_doubt[k * (N_WHERE + 1)] = self.where_prior[self.kind, 1, k] ** 2
        memset(self.tallies, 0, ROW * sizeof(Tally))
        self.meet(0)
        self.n_moves = self.n_remembered = self.last_seen[0] = 0
        self.now.before[0], self.now.before[1], self.now.before[2] = 0, NONE, NONE
        self.stay_start, self.tallied, self.new_votes = 0, 0, 0
        for t in range(1, n_train):
            self.ask_leave(t)
            if self.is_move(t) and self.n_moves >= n_moves - REHEARSAL:
                # A frozen predictor will not remember the latest moves, so it must not learn to lean on them.
                self.n_remembered = self.n_moves if self.learning else self.n_moves - min(self.n_moves // 4, STALE)
                self.ask_where(t)
                self.correct_where(t)
            self.reveal(t, True)
        self.tally_stay(n_train - 1)

    cdef inline bint is_move(self, Py_ssize_t t) noexcept nogil:
        return self.kind == RESTLESS or self.places[t] != self.places[t - 1]

    cdef inline Slots slots_of(self, Py_ssize_t t) noexcept nogil:
        """Where in a row of tallies the step to symbol `t`, in the present stay, belongs."""
        cdef Slots slots = Slots(BY_DURATION, BY_GAP, BY_HOUR, BY_WEEK)
        cdef float week = self.asked_at(t).week, skipped_h
        cdef Py_ssize_t duration = t - self.stay_start
        while duration > 1 and slots.duration < BY_GAP - 1:
            duration, slots.duration = duration >> 1, slots.duration + 1
        if self.kind == BINS:
            skipped_h = self.hours[t] - self.hours[t - 1] - self.bin_h
            slots.gap += (skipped_h > self.bin_h / 2) * (1 + (skipped_h > 1.1) + (skipped_h > 4.1))
        if not isnan(week):
            slots.hour += <int>week % DAY
            slots.week += <int>week % WEEK_HOURS
        return slots

    cdef inline Clock asked_at(self, Py_ssize_t t) noexcept nogil:
        """Only a bin's own time is known in advance. Otherwise the clock stands at the last arrival."""
        return clock(self.hours[t if self.kind == BINS else t - 1])

    cdef void ask_leave(self, Py_ssize_t t) noexcept nogil:
        """Set `leave`, the chance that symbol `t` is a move, from how often the person left in like situations."""
        cdef Tally* anywhere = self.tallies
        cdef Tally* here = &self.tallies[(self.places[t - 1] + 1) * ROW]
        cdef float* x = self.leave_evidence
        cdef float overall, at_place, at_place_hour, share, total = 0
        cdef int k
        memset(x, 0, N_LEAVE * sizeof(float))
        self.now.asked, self.leave = self.asked_at(t), 1
        if self.kind == RESTLESS:
            return
        cdef Slots at = self.slots_of(t)
        self.slots = at
        overall = shrunk(anywhere[0], 0.5, 1)
        at_place = shrunk(here[0], overall, 2)
        x[BIAS] = 1
        x[OVERALL] = log_odds_ratio(overall, 0.5)
        x[AT_PLACE] = log_odds_ratio(at_place, overall)
        x[DURATION] = log_odds_ratio(shrunk(anywhere[at.duration], overall, 8), overall)
        x[DURATION_HERE] = log_odds_ratio(shrunk(here[at.duration], at_place, 4), at_place)
        if not isnan(self.now.asked.week):
            at_place_hour = shrunk(here[at.hour], at_place, 4)
            x[AT_HOUR] = log_odds_ratio(shrunk(anywhere[at.hour], overall, 8), overall)
            x[AT_PLACE_HOUR] = log_odds_ratio(at_place_hour, at_place)
            x[AT_PLACE_WEEK] = log_odds_ratio(shrunk(here[at.week], at_place_hour, 2), at_place_hour)
            x[AFTER_GAP] = log_odds_ratio(shrunk(anywhere[at.gap], overall if at.gap == BY_GAP else 0.7, 2), overall)
            if at.gap != BY_GAP:
                share = (here.steps + 1) / (anywhere.steps + 2)
                x[USUALLY_HERE] = log_odds_ratio((here[at.hour].steps + share) / (anywhere[at.hour].steps + 1), share)
        for k in range(N_LEAVE):
            total += self.leave_weights[k] * x[k]
        self.leave = 1 / (1 + expf(-min(max(total, -30), 30)))

    cdef void tally_stay(self, Py_ssize_t last) noexcept nogil:
        """Count the steps of the present stay, up to symbol `last`, in its place's row.

        This waits until the stay is over. Otherwise the weights would learn to lean on counts from the stay itself,
        which a frozen predictor does not have.
        """
        cdef Tally* here = &self.tallies[(self.places[self.stay_start] + 1) * ROW]
        cdef Py_ssize_t t
        for t in range(max(self.stay_start, self.tallied) + 1, last + 1):
            count(here, self.slots_of(t), self.is_move(t))
        self.tallied = last

    cdef void survey(self, Py_ssize_t t) noexcept nogil:
        """Lay each remembered move's past under the present one, and estimate when the next arrival will be."""
        cdef const int32_t* present = self.places + t
        cdef const int32_t* past
        cdef Move* move
        cdef float vote, votes = 0.01, log_stay = 0.01, apart, ahead_h = 0
        cdef Py_ssize_t j, k
        cdef int32_t matches
        self.best_matches = 0
        for j in range(max(self.n_remembered - MEMORY, 0), self.n_remembered):
            move = &self.moves[j]
            past, matches = self.places + move.at, 0
            if move.at >= SPAN:  # A fixed count lets the compiler unroll.
                for k in range(SPAN):
                    matches += past[k - SPAN] == present[k - SPAN]
            else:
                for k in range(-move.at, 0):
                    matches += past[k] == present[k]
            move.matches, self.best_matches = matches, max(self.best_matches, matches)
            if self.kind != BINS:
                apart = near(move.asked.day, self.now.asked.day, DAY, 0.25)
                vote = apart + <float>0.05 if move.before[0] == self.now.before[0] else <float>0.03 * apart
                votes += vote
                log_stay += vote * move.log_stay
        if self.kind != BINS:
            ahead_h = expm1f(log_stay / votes)
        self.expected, self.soon = clock(self.now.asked.week + ahead_h), clock(self.now.asked.week + 2)
        self.per_week_width, self.per_day_width = 1 / (1.5 + 0.3 * ahead_h), 1 / (2.5 + 0.3 * ahead_h)

    cdef inline void vote(self, const Move* move, float* votes) noexcept nogil:
        """Add what each kind of pattern gives to the place where a remembered move led."""
        cdef float week, into_stay
        cdef bint same = move.before[0] == self.now.before[0]
        votes[ANY] += 1
        votes[SPACED] += self.spaced_votes[self.best_matches - move.matches]
        if same:
            votes[ONE] += 1
            if move.before[1] == self.now.before[1]:
                votes[TWO] += 1
                votes[THREE] += move.before[2] == self.now.before[2]
        if isnan(self.now.asked.week):
            return
        week = near(move.arrival.week, self.expected.week, WEEK_HOURS, self.per_week_width)
        votes[WEEK] += week
        votes[HOUR] += near(move.arrival.day, self.expected.day, DAY, self.per_day_width)
        votes[SOON] += near(move.arrival.day, self.soon.day, DAY, 1.0 / 3)
        into_stay = self.now.asked.week + <float>0.3 - move.began.week
        if into_stay < 0:
            into_stay += WEEK_HOURS
        votes[DIARY] += into_stay < move.stay_h
        if same:
            votes[ONE_WEEK] += week
            votes[ONE_HOUR] += near(move.asked.day, self.now.asked.day, DAY, 0.25)

    cdef void ask_where(self, Py_ssize_t t) noexcept nogil:
        """Set `chances`: for each place seen so far, and last for a new one, its probability if there is a move."""
        cdef float* x
        cdef const Move* move
        cdef float spaced = 1, one_hour = 1, from_here = 1, lately, total = 0, highest = -1e30
        cdef Py_ssize_t j, place, current = self.places[t - 1], new = self.n_seen
        cdef int k
        self.survey(t)
        memset(&self.evidence[0, 0], 0, (new + 1) * N_WHERE * sizeof(float))
        for j in range(max(self.n_remembered - MEMORY, 0), self.n_remembered):
            self.vote(&self.moves[j], &self.evidence[self.moves[j].place, 0])
        for j in range(min(self.n_moves, RECENT)):
            move, lately = &self.moves[self.n_moves - 1 - j], 1 - <float>j / RECENT
            x = &self.evidence[move.place, 0]
            x[LATELY] += lately
            x[LATELY_HOUR] += lately * near(move.arrival.day, self.expected.day, DAY, self.per_day_width)
        for place in range(new):
            x = &self.evidence[place, 0]
            spaced, one_hour, from_here = spaced + x[SPACED], one_hour + x[ONE_HOUR], from_here + x[ONE]
        for place in range(new):
            x = &self.evidence[place, 0]
            x[SPACED], x[ONE_HOUR] = x[SPACED] / spaced, x[ONE_HOUR] / one_hour
            for k in range(LAST_SEEN):
                if k != SPACED and k != ONE_HOUR:
                    x[k] = damped(x[k])
            x[LONG_STAYS] = damped(0.5 * self.stays[place, 1] / (self.stays[place, 0] + 1))
            if self.n_moves - self.last_seen[place] < FORGOTTEN:
                x[LAST_SEEN] = logf(<float>FORGOTTEN / (self.n_moves - self.last_seen[place] + 1))
        if self.now.before[1] != NONE:
            self.evidence[self.now.before[1], GOING_BACK] = 1 / from_here
        self.evidence[current, SAME_PLACE] = 1
        self.evidence[new, NEW], self.evidence[new, NEW_RATE] = 1, damped(self.new_votes)

        for place in range(new + 1):
            x, total = &self.evidence[place, 0], 0
            for k in range(N_WHERE):
                total += self.where_weights[k] * x[k]
            self.chances[place] = total if place != current or self.kind == RESTLESS else -1e30
            highest = max(highest, self.chances[place])
        total = 0
        for place in range(new + 1):
            self.chances[place] = expf(self.chances[place] - highest)
            total += self.chances[place]
        for place in range(new + 1):
            self.chances[place] /= total

    cdef void correct_where(self, Py_ssize_t t) noexcept nogil:
        """Raise each weight by how much more its evidence favoured the truth than what was expected."""
        cdef float gradient[N_WHERE]
        cdef float error
        cdef Py_ssize_t place
        cdef int k
        memset(gradient, 0, sizeof(gradient))
        for place in range(self.n_seen + 1):
            error = (place == self.places[t]) - self.chances[place]
            for k in range(N_WHERE):
                gradient[k] += error * self.evidence[place, k]
        correct(self.where_weights, self.where_doubt, gradient, N_WHERE, 1, 1)

    cdef void reveal(self, Py_ssize_t t, bint learn) noexcept nogil:
        """Move the context on to include symbol `t`. With `learn`, it also joins the tallies and the memory."""
        cdef int32_t place = self.places[t], current = self.places[t - 1]
        cdef float variance = self.leave * (1 - self.leave)
        cdef float stay_h = self.hours[t] - self.hours[self.stay_start]
        cdef bint moved = self.is_move(t)
        if learn and self.kind != RESTLESS:
            correct(self.leave_weights, self.leave_doubt, self.leave_evidence, N_LEAVE, moved - self.leave, variance)
            count(self.tallies, self.slots, moved)
            if moved:
                self.tally_stay(t)
        if not moved:
            return
        self.now.at, self.now.place = t, place
        self.now.arrival, self.now.began = clock(self.hours[t]), clock(self.hours[self.stay_start])
        self.now.stay_h = min(stay_h, LONGEST_STAY_H) if stay_h > 0 else 0
        self.now.log_stay = log1pf(self.now.stay_h)
        self.moves[self.n_moves] = self.now
        self.n_moves += 1
        if learn:
            self.n_remembered = self.n_moves
            self.stays[current, 0] += 1
            self.stays[current, 1] += self.now.stay_h
            self.new_votes = self.new_votes * (1 - 0.5 / RECENT) + (place == self.n_seen)
        if place == self.n_seen:
            self.meet(place)
        self.last_seen[place] = self.n_moves
        self.now.before[0], self.now.before[1], self.now.before[2] = place, self.now.before[0], self.now.before[1]
        self.stay_start = t

    cdef inline float chance(self, Py_ssize_t place, Py_ssize_t current) noexcept nogil:
        return self.leave * self.chances[place] + (1 - self.leave) * (place == current)

    cdef void answer(self, Py_ssize_t t, int32_t* guess, int32_t* rank) noexcept nogil:
        """Predict test symbol `t`, rank its truth, and move on."""
        cdef int32_t place, truth = self.places[t], current = self.places[t - 1]
        cdef float chance, own
        self.ask_leave(t)
        guess[0], rank[0] = current, 1
        # When staying is likelier than all moves together it is the guess, and the rest matters only if it was wrong.
        if self.leave >= 0.5 or truth != current:
            self.ask_where(t)
            own = self.chance(truth, current)
            guess[0], rank[0] = 0, 1
            for place in range(self.n_seen):
                chance = self.chance(place, current)
                if chance > self.chance(guess[0], current):
                    guess[0] = place
                rank[0] += chance > own or (chance == own and place < truth)
            if truth == self.n_seen:
                rank[0] = 0
            if self.learning and self.is_move(t):
                self.correct_where(t)
        self.reveal(t, self.learning)

    def forecast(
        self,
        const int32_t[::1] symbols,
        const double[::1] hours,
        const int64_t[::1] offsets,
        const int64_t[::1] n_train,
        const uint8_t[::1] binned,
        const int64_t[::1] target_offsets,
        int32_t[::1] guess,
        int32_t[::1] rank,
    ):
        """Fill in the targets of a run of people."""
        cdef Py_ssize_t person, out
        with nogil:
            for person in range(n_train.shape[0]):
                if target_offsets[person] < target_offsets[person + 1]:
                    self.train(&symbols[offsets[person]], &hours[offsets[person]], n_train[person], binned[person])
                for out in range(target_offsets[person], target_offsets[person + 1]):
                    self.answer(n_train[person] + out - target_offsets[person], &guess[out], &rank[out])

    def reasons(self, const int32_t[::1] places, const double[::1] hours, Py_ssize_t n_train, bint binned):
        """Yield all that lies behind each test prediction of one person, as the fields of `pattern.Reasons`."""
        cdef Py_ssize_t t, j, first
        cdef int32_t guess, rank
        cdef float[:, ::1] votes
        self.train(&places[0], &hours[0], n_train, binned)
        for t in range(n_train, places.shape[0]):
            self.ask_leave(t)
            self.ask_where(t)
            first = max(self.n_remembered - MEMORY, 0)
            votes = np.zeros((self.n_remembered - first, N_MATCHED), np.float32)
            positions = np.empty(len(votes), np.int64)
            for j in range(first, self.n_remembered):
                self.vote(&self.moves[j], &votes[j - first, 0])
                positions[j - first] = self.moves[j].at
            yield (
                self.kind,
                np.array(self.leave_evidence),
                np.array(self.leave_weights),
                self.leave,
                np.array(self.evidence[: self.n_seen + 1]),
                np.array(self.where_weights),
                np.array([self.chance(j, places[t - 1]) for j in range(self.n_seen + 1)]),
                positions,
                np.asarray(votes),
            )
            self.answer(t, &guess, &rank)
