package dev.shardwire.system.bus;

import dev.shardwire.bus.client.BusClient;
import java.net.URI;

/** A responder in a process of its own, so that a test can freeze it. It prints each call that it starts. */
final class ShopProcess {
    private ShopProcess() {}

    /** @param args a router's URL, and the bus to serve */
    public static void main(String[] args) throws InterruptedException {
        BusClient bus = BusClient.to(URI.create(args[0])).start();
        bus.serve(args[1], "buy", 1, request -> {
                    System.out.println("started " + request.data().as(String.class));
                    return request.data();
                })
                .ready()
                .join();
        System.out.println("serving");
        Thread.currentThread().join();
    }
}
