package dev.shardwire.bus.delivery;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Members that take turns in a ring. Moving each to the back of a queue would burden every garbage collection. */
final class RoundRobin<T> {
    private @Nullable Node<T> due;
    private int size;

    /** A member's place, by which it leaves. */
    static final class Node<T> {
        private final T member;
        private Node<T> before = this;
        private Node<T> after = this;

        private Node(T member) {
            this.member = member;
        }
    }

    int size() {
        return size;
    }

    /** Its turn comes after everybody else's. */
    Node<T> join(T member) {
        Node<T> node = new Node<>(member);
        if (due == null) {
            due = node;
        } else {
            node.before = due.before;
            node.after = due;
            due.before.after = node;
            due.before = node;
        }
        size++;
        return node;
    }

    void leave(Node<T> node) {
        node.before.after = node.after;
        node.after.before = node.before;
        size--;
        if (node.equals(due)) {
            due = size == 0 ? null : node.after;
        }
    }

    /** Gives this many their turn, or all if there are fewer. */
    List<T> next(long count) {
        int turns = (int) Math.min(count, size);
        List<T> members = new ArrayList<>(turns);
        Node<T> node = due;
        while (node != null && members.size() < turns) {
            members.add(node.member);
            node = node.after;
        }
        due = node;
        return members;
    }

    /** A whole round, which leaves the turns as they were. */
    List<T> all() {
        return next(size);
    }
}
