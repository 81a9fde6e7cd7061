package dev.shardwire.bus.delivery;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Members that take turns in a ring. Moving each to the back of a queue would burden every garbage collection. */
final class Rota<T> {
    private @Nullable Seat<T> due;
    private int size;

    /** A member's place, by which it leaves. */
    static final class Seat<T> {
        private final T member;
        private Seat<T> before = this;
        private Seat<T> after = this;

        private Seat(T member) {
            this.member = member;
        }
    }

    int size() {
        return size;
    }

    /** Its turn comes after everybody else's. */
    Seat<T> join(T member) {
        Seat<T> seat = new Seat<>(member);
        if (due == null) {
            due = seat;
        } else {
            seat.before = due.before;
            seat.after = due;
            due.before.after = seat;
            due.before = seat;
        }
        size++;
        return seat;
    }

    void leave(Seat<T> seat) {
        seat.before.after = seat.after;
        seat.after.before = seat.before;
        size--;
        if (seat.equals(due)) {
            due = size == 0 ? null : seat.after;
        }
    }

    /** Gives this many their turn, or all if there are fewer. */
    List<T> next(long count) {
        int turns = (int) Math.min(count, size);
        List<T> members = new ArrayList<>(turns);
        Seat<T> seat = due;
        while (seat != null && members.size() < turns) {
            members.add(seat.member);
            seat = seat.after;
        }
        due = seat;
        return members;
    }

    /** A whole round, which leaves the turns as they were. */
    List<T> all() {
        return next(size);
    }
}
