package dev.shardwire.naming.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.naming.protocol.Cursor;
import dev.shardwire.naming.protocol.InstanceId;
import dev.shardwire.naming.protocol.Overridden;
import dev.shardwire.naming.protocol.Registration;
import dev.shardwire.naming.protocol.Status;
import dev.shardwire.wire.Refusal;
import dev.shardwire.wire.callback.Callbacks;
import dev.shardwire.wire.json.Frame;
import dev.shardwire.wire.json.Frames;
import dev.shardwire.wire.socket.Dialer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RegistrarTest {
    private static final String TAKEN = "taken:1";

    @Test
    void theRegistryEndsWithWhatWasAskedLastAndEveryCallIsAnswered() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            Service service = new Service();
            Map<String, String> wanted = new HashMap<>();
            List<CompletableFuture<?>> calls = new ArrayList<>();
            for (int step = 1; step <= 60; step++) {
                String id = "z" + random.nextInt(3);
                switch (random.nextInt(10)) {
                    case 0, 1 -> {
                        wanted.put(id, "host:" + step);
                        calls.add(service.register(id, "host:" + step));
                    }
                    case 2 -> {
                        wanted.remove(id);
                        calls.add(service.unregister(id));
                    }
                    case 3 -> service.drop(random.nextInt(3));
                    case 4, 5 -> service.connect();
                    default -> service.answerOne();
                }
            }

            service.settle();

            assertThat(service.entries).as("seed %d", seed).isEqualTo(wanted);
            assertThat(calls).as("seed %d", seed).allMatch(CompletableFuture::isDone);
        }
    }

    @Test
    void changesDuringALongOutageShareOneWriteAndOnlySoManyWait() {
        Service service = new Service();
        List<CompletableFuture<Cursor>> calls = IntStream.rangeClosed(0, Callers.MAX_WAITING)
                .mapToObj(i -> service.register("z", "host:" + i))
                .toList();

        service.settle();

        assertThat(service.entries).isEqualTo(Map.of("z", "host:" + Callers.MAX_WAITING));
        assertThat(calls.get(0)).isCompletedExceptionally();
        assertThat(calls.stream().skip(1).map(call -> call.getNow(null)).distinct())
                .containsExactly(new Cursor("e", 1));
    }

    @Test
    void aRefusedChangeLeavesTheAcknowledgedEntryToBeRestored() {
        Service service = new Service();
        service.register("z", "host:1");
        service.settle();

        CompletableFuture<Cursor> change = service.register("z", TAKEN);
        service.settle();
        service.drop(0);
        service.entries.clear();
        service.settle();

        assertThat(change).isCompletedExceptionally();
        assertThat(service.entries).isEqualTo(Map.of("z", "host:1"));
    }

    @Test
    void aChangeCanLeaveASupersededEntryToItsSuccessorUntilItIsReclaimed() {
        Service service = new Service();
        InstanceId id = new InstanceId("zone", "z");
        service.register("z", "host:1");
        service.settle();
        service.entries.clear();
        service.registrar.onSuperseded(id);

        assertThat(service.change("host:2")).isCompletedWithValue(false);
        assertThat(service.requests).isEmpty();

        service.registrar.onVacant(id);
        service.settle();
        CompletableFuture<Boolean> change = service.change("host:3");
        service.settle();

        assertThat(change).isCompletedWithValue(true);
        assertThat(service.entries).isEqualTo(Map.of("z", "host:3"));
    }

    @Test
    void aChangeThatCrossesATakeoverLeavesTheEntryToTheSuccessor() {
        Service service = new Service();
        service.register("z", "host:1");
        service.settle();

        CompletableFuture<Boolean> change = service.change("host:2");
        service.hasSuccessor = true;
        service.entries.clear();
        service.registrar.onSuperseded(new InstanceId("zone", "z"));
        service.settle();

        assertThat(change).isCompletedWithValue(false);
        assertThat(service.change("host:3")).isCompletedWithValue(false);
        assertThat(service.entries).isEmpty();
    }

    @Test
    void aNewConnectionPresentsTheLatestOverrideThatWasHeard() {
        Service service = new Service();
        InstanceId id = new InstanceId("zone", "z");
        service.register("z", "host:1");
        service.settle();
        service.registrar.onOverridden(id, new Overridden(Status.DRAINING, "e", 7));
        service.registrar.onOverridden(id, new Overridden(null, "e", 6));

        service.drop(0);
        service.connect();

        assertThat(service.requests.element().frame().get("overridden", Overridden.class, new Overridden(null, "", 0)))
                .isEqualTo(new Overridden(Status.DRAINING, "e", 7));
    }

    /** One session's share of a naming service, which answers when the test says so. */
    private static final class Service implements Registrar.Connection {
        final Map<String, String> entries = new HashMap<>();
        boolean hasSuccessor;

        private final Registrar registrar =
                new Registrar(this, new Listeners(new Callbacks(Dialer.sharedLoop(), true).listeners()));
        private final Queue<Request> requests = new ArrayDeque<>();
        private final Set<String> listed = new HashSet<>();
        private boolean open;
        private long revision;

        private record Request(Frame frame, CompletableFuture<Frame> answer) {}

        CompletableFuture<Cursor> register(String id, String address) {
            CompletableFuture<Cursor> call = new CompletableFuture<>();
            registrar.register(Registration.of("zone", id, address), call);
            return call;
        }

        CompletableFuture<Boolean> change(String address) {
            CompletableFuture<Boolean> call = new CompletableFuture<>();
            registrar.registerUnlessSuperseded(Registration.of("zone", "z", address), call);
            return call;
        }

        CompletableFuture<Void> unregister(String id) {
            CompletableFuture<Void> call = new CompletableFuture<>();
            registrar.unregister(new InstanceId("zone", id), call);
            return call;
        }

        void connect() {
            if (!open) {
                open = true;
                listed.clear();
                registrar.onOpen();
            }
        }

        /** @param carriedOut how many requests take effect although their answers are lost */
        void drop(int carriedOut) {
            open = false;
            registrar.onUnusable();
            requests.stream().limit(carriedOut).forEach(request -> carryOut(request.frame()));
            while (!requests.isEmpty()) {
                requests.remove().answer().completeExceptionally(Refusal.unavailable("The socket closed."));
            }
        }

        void answerOne() {
            Request request = requests.poll();
            if (request == null) {
                return;
            }
            if (request.frame().toString().contains(TAKEN)) {
                request.answer().completeExceptionally(Refusal.badRequest("Not that address."));
            } else if (hasSuccessor && request.frame().flag("reclaim")) {
                request.answer().completeExceptionally(new Refusal(409, "superseded", "It has another owner."));
            } else {
                carryOut(request.frame());
                request.answer()
                        .complete(parse("{\"epoch\":\"e\",\"revision\":%d}"
                                .formatted(revision)
                                .getBytes(UTF_8)));
            }
        }

        void settle() {
            connect();
            while (!requests.isEmpty()) {
                answerOne();
            }
        }

        @Override
        public CompletableFuture<Frame> request(byte[] frame) {
            Request request = new Request(parse(frame), new CompletableFuture<>());
            requests.add(request);
            return request.answer();
        }

        @Override
        public void leave() {
            throw new AssertionError("An open socket refused nothing as unavailable");
        }

        @Override
        public void later(Runnable retry) {
            throw new AssertionError("Nothing was refused that is worth another try");
        }

        private void carryOut(Frame frame) {
            switch (frame.type()) {
                case "register" -> {
                    Registration registration = frame.read(Registration.class);
                    entries.put(registration.id(), registration.addresses().get(0));
                    listed.add(registration.id());
                    revision++;
                }
                case "unregister" -> entries.remove(frame.text("id"));
                default -> entries.keySet().retainAll(listed);
            }
        }

        private static Frame parse(byte[] json) {
            return Frames.trusted(json).single();
        }
    }
}
