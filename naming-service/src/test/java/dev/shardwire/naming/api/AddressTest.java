package dev.shardwire.naming.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "10.0.0.7:7000",
                "[::1]:1",
                "[fe80::1%eth0]:65535",
                "[::ffff:10.0.0.7]:1",
                "game_zone_1:7000",
                "zone.example.:7000",
                "123456789012:7000",
                "7.zone:7000",
                "bücher.example:80",
                "https://user@zone/path",
                "ws://[::1]",
                "unix:///run/zone.sock",
                "udp://10.0.0.7:7000"
            })
    void theseAreAddresses(String text) {
        assertThat(Address.parse(text)).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[zz]:1",
                "[:]:1",
                "[1.2.3.4]:1",
                "[1::2::3]:1",
                "::1:80",
                "10.0.0.256:1",
                "10.0.0:1",
                ".:1",
                "-:1",
                "a..b:1",
                "zone",
                "zone:0",
                "zone:65536",
                "zone:",
                "zone:+80",
                "zone:000080",
                "zone:4294967376",
                "zone:٨٠",
                "http://[zz]:1",
                "http://10.0.0.256",
                "http://a..b/",
                "http:///path"
            })
    void theseAreNone(String text) {
        assertThat(Address.parse(text)).isNull();
    }

    /** Netty's check for IPv4 comes first, and compares characters by their order. */
    @Test
    void noOtherCharacterPassesForADigit() {
        String address = "1.20.199.249:7000";
        for (int at = 0; at < address.length(); at++) {
            for (char other : " !+,:;<=>?@[~€".toCharArray()) {
                StringBuilder text = new StringBuilder(address);
                if (Character.isDigit(address.charAt(at))) {
                    text.setCharAt(at, other);
                    assertThat(Address.parse(text.toString())).as("%s", text).isNull();
                }
            }
        }
    }
}
