package dev.shardwire.gateway.presence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardwire.gateway.redis.Role;
import dev.shardwire.wire.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Seeded schedules of logins, roles and ignore lists, with answers that come late or not at all. */
class RosterTest {
    private static final String GROUP = "guild";
    private static final List<String> PEERS = List.of("ann", "bo", "cy", "di");

    @Test
    void aViewerEndsUpRightAndNeverSeesOneWhoHasAlwaysIgnoredIt() {
        for (int seed = 0; seed < 500; seed++) {
            new Schedule(seed).run();
        }
    }

    private static final class Schedule implements Roster.Context, Viewer {
        private final int seed;
        private final Random random;
        private final Presence presence;
        private final Roster roster;
        private final Set<String> followed = new HashSet<>();
        private final Set<String> ignoring = new HashSet<>(Set.of("di"));
        private final Map<String, Role> listed = new HashMap<>();
        private final Map<String, MemberState> told = new HashMap<>();
        private final List<Runnable> pending = new ArrayList<>();
        private boolean linksFail = true;
        private long now;

        Schedule(int seed) {
            this.seed = seed;
            random = new Random(seed);
            presence = new Presence(Duration.ofNanos(5), () -> now, this::onPresenceChange);
            roster = new Roster(GROUP, presence, this);
        }

        void run() {
            int joinsAt = random.nextInt(40);
            for (int step = 0; step < 80; step++) {
                if (step == joinsAt) {
                    roster.add(this).thenRun(() -> roster.start(this));
                }
                act(PEERS.get(random.nextInt(PEERS.size())), "v" + step);
            }
            linksFail = false;
            now += 5;
            presence.expire();
            while (!pending.isEmpty()) {
                pending.remove(0).run();
            }
            assertThat(told.values())
                    .as("seed %d", seed)
                    .containsExactlyInAnyOrderElementsOf(
                            PEERS.stream().flatMap(this::expected).toList());
            roster.close();
            assertThat(followed).isEmpty();
        }

        private void act(String peer, String version) {
            switch (random.nextInt(6)) {
                case 0, 1 -> {
                    if (peer.equals("di") || random.nextBoolean()) {
                        ignoring.add(peer);
                    } else {
                        ignoring.remove(peer);
                    }
                    String mark = ignoring.contains(peer) || random.nextBoolean() ? version : null;
                    presence.connected(
                            peer,
                            new Connection(
                                    "c" + random.nextInt(2), random.nextBoolean() ? Set.of(GROUP) : Set.of(), mark));
                }
                case 2 -> presence.disconnected(peer);
                case 3 -> {
                    listed.compute(
                            peer,
                            (unused, role) ->
                                    random.nextBoolean() ? null : random.nextBoolean() ? Role.MEMBER : Role.LISTENER);
                    roster.list(Map.copyOf(listed));
                }
                case 4 -> {
                    now += random.nextInt(4);
                    presence.expire();
                }
                default -> {
                    if (!pending.isEmpty()) {
                        pending.remove(random.nextInt(pending.size())).run();
                    }
                }
            }
        }

        private Stream<MemberState> expected(String peer) {
            boolean online = presence.of(peer) != null && !ignoring.contains(peer);
            Role role = listed.getOrDefault(peer, online && presence.in(GROUP).contains(peer) ? Role.MEMBER : null);
            return role == null ? Stream.empty() : Stream.of(new MemberState(peer, role, online));
        }

        private void onPresenceChange(String peer, String busId) {
            if (busId != null || followed.contains(peer)) {
                roster.update(peer);
            }
        }

        @Override
        public CompletableFuture<Boolean> ignores(String peer, String viewer) {
            CompletableFuture<Boolean> answer = new CompletableFuture<>();
            boolean truth = ignoring.contains(peer);
            pending.add(() -> {
                if (linksFail && random.nextInt(3) == 0) {
                    answer.completeExceptionally(Refusal.unavailable("The link broke."));
                } else {
                    answer.complete(truth);
                }
            });
            return answer;
        }

        @Override
        public void later(Runnable retry) {
            pending.add(retry);
        }

        @Override
        public void follow(Roster following, String peer, boolean follows) {
            assertThat(follows ? followed.add(peer) : followed.remove(peer)).isTrue();
        }

        @Override
        public String id() {
            return "viewer";
        }

        @Override
        public void onMembers(List<MemberState> members) {
            members.forEach(this::onChange);
        }

        @Override
        public void onChange(MemberState member) {
            assertThat(member.id().equals("di") && member.online())
                    .as("seed %d shows di", seed)
                    .isFalse();
            MemberState before = member.role() == null ? told.remove(member.id()) : told.put(member.id(), member);
            assertThat(before).as("seed %d repeats itself", seed).isNotEqualTo(member.role() == null ? null : member);
        }
    }
}
