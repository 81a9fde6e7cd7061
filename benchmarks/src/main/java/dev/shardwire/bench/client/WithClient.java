package dev.shardwire.bench.client;

import dev.shardwire.bench.measure.Servers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Servers and the process that their clients run in, whose CPU and compilers count too. */
record WithClient(Servers servers, long clientPid, List<String> clientVersions) implements Servers {
    static WithClient inThisJvm(Servers servers, String... versions) {
        return new WithClient(servers, ProcessHandle.current().pid(), List.of(versions));
    }

    @Override
    public Map<String, Long> pids() {
        Map<String, Long> pids = new LinkedHashMap<>(servers.pids());
        pids.put("client", clientPid);
        return pids;
    }

    @Override
    public List<String> versions() {
        return Stream.concat(servers.versions().stream(), clientVersions.stream())
                .toList();
    }

    @Override
    public OptionalLong profiled() {
        return servers.profiled();
    }

    @Override
    public void close() {
        servers.close();
    }
}
