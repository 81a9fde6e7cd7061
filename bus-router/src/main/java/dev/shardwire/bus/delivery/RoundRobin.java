package dev.shardwire.bus.delivery;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Members that take turns in a ring. Moving each to the back of a queue would burden every garbage collection. */
final class RoundRobin<T> {
    private @Nullable Node<T> first;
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
    Node<T> add(T member) {
        Node<T> node = new Node<>(member);
        if (first == null) {
            first = node;
        } else {
            node.before = first.before;
            node.after = first;
            first.before.after = node;
            first.before = node;
        }
        size++;
        return node;
    }

    void remove(Node<T> node) {
        node.before.after = node.after;
        node.after.before = node.before;
        size--;
        if (node.equals(first)) {
            first = size == 0 ? null : node.after;
        }
    }

    /** Gives this many their turn, or all if there are fewer. */
    List<T> next(long count) {
        int turns = (int) Math.min(count, size);
        List<T> members = new ArrayList<>(turns);
        Node<T> node = first;
        while (node != null && members.size() < turns) {
            members.add(node.member);
            node = node.after;
        }
        first = node;
        return members;
    }

    /** A whole round, which leaves the turns as they were. */
    List<T> all() {
        return next(size);
    }
}
