package dev.shardwire.bus.api;

import dev.shardwire.bus.delivery.TransientMessage;
import dev.shardwire.wire.json.Run;
import dev.shardwire.wire.memory.Pool;
import dev.shardwire.wire.socket.WireSocket;
import java.util.ArrayList;
import java.util.List;

/** The frames that an outlet has taken and not yet queued on its socket, which gets them in few calls. */
final class Staged {

    private final WireSocket socket;
    private final TransientEncoder encoder;

    private List<byte[]> parts = new ArrayList<>();
    private int partsEach;

    /** Those with the same head, which follow the parts. */
    private List<TransientMessage> transients = new ArrayList<>(0);

    private byte[] headStart = {};
    private byte[] headEnd = {};
    private int valueBytes;
    private boolean hasSent;

    Staged(WireSocket socket, TransientEncoder encoder) {
        this.encoder = encoder;
        this.socket = socket;
    }

    void add(byte[] head, MessageJson shared) {
        endRun();
        addText(head, shared);
    }

    /** For a small message that may form a run with its neighbours, whose heads must be the same arrays. */
    @SuppressWarnings("ReferenceEquality")
    void addToRun(byte[] head, byte[] fields, TransientMessage message) {
        if (head != headStart
                || fields != headEnd
                || valueBytes > Pool.SMALL_BYTES
                || transients.size() == Run.MAX_SIZE) {
            endRun();
            headStart = head;
            headEnd = fields;
        }
        transients.add(message);
        valueBytes += message.data().length;
    }

    void send(byte[] head, RunJson run) {
        sendAll();
        socket.sendEach(head, run.tails());
        hasSent = true;
    }

    void send(byte[] head, RunBytes run) {
        sendAll();
        socket.sendRun(head, run.fields(), run.body());
        hasSent = true;
    }

    /** Returns whether anything has been queued since the last call. */
    boolean flush() {
        sendAll();
        boolean hadSent = hasSent;
        hasSent = false;
        return hadSent;
    }

    private void sendAll() {
        endRun();
        sendTexts();
    }

    private void endRun() {
        if (transients.isEmpty()) {
            return;
        }
        List<TransientMessage> run = transients;
        transients = new ArrayList<>(0);
        valueBytes = 0;
        if (run.size() >= Run.MIN_SIZE) {
            List<byte[]> values = new ArrayList<>(run.size());
            run.forEach(message -> values.add(message.data()));
            send(headStart, new RunBytes(headEnd, Run.body(values)));
        } else {
            run.forEach(message -> addText(headStart, message.encodedBy(encoder)));
        }
    }

    private void addText(byte[] head, MessageJson shared) {
        if (shared.partsWithHead() != partsEach) {
            sendTexts();
        }
        partsEach = shared.partsWithHead();
        shared.addTo(parts, head);
    }

    private void sendTexts() {
        if (!parts.isEmpty()) {
            socket.sendEach(parts.toArray(byte[][]::new), partsEach);
            parts = new ArrayList<>();
            hasSent = true;
        }
    }
}
