package dev.shardwire.gateway.redis;

import dev.shardwire.gateway.GatewaySettings.InboxSettings;
import dev.shardwire.gateway.delivery.Outcome;
import dev.shardwire.wire.Refusal;
import org.springframework.util.unit.DataSize;

/** The bounds on stored mail: as {@code mail.lua} takes them, and as a sender who has reached one is told. */
final class MailCaps {
    private MailCaps() {}

    /** For {@code mail_caps}. */
    static String argument(InboxSettings caps) {
        DataSize total = caps.maxTotalSize();
        return caps.maxMessages() + " " + caps.maxSize().toBytes() + " "
                + caps.maxSentSize().toBytes() + " " + (total == null ? 0 : total.toBytes());
    }

    /** @param result of {@code put}, starting with {@code full} */
    static Outcome inboxFull(String result, String target) {
        String inbox = "inbox of " + Refusal.quote(target);
        String detail = switch (result) {
            case "full inbox" -> "The " + inbox + " is full until it acknowledges messages.";
            case "full share" ->
                "One player may fill half of the " + inbox + ". Send again once it has acknowledged your messages.";
            case "full sent" ->
                "Your unacknowledged messages in all inboxes have reached shardwire.gateway.inbox.max-sent-size."
                        + " Send again once their targets have acknowledged some.";
            case "full total" ->
                "All inboxes together have no more room for your messages (shardwire.gateway.inbox.max-total-size)."
                        + " Send again once some have been acknowledged.";
            default -> throw new IllegalArgumentException(result);
        };
        return new Outcome.Failed(new Refusal(429, "inbox-full", detail));
    }
}
