package dev.shardwire.server.web;

import static io.netty.channel.AdaptiveRecvByteBufAllocator.DEFAULT_INITIAL;
import static io.netty.channel.AdaptiveRecvByteBufAllocator.DEFAULT_MINIMUM;

import dev.shardwire.server.web.access.CallerResolver;
import dev.shardwire.server.web.access.TokenFilter;
import dev.shardwire.server.web.request.Accepting;
import dev.shardwire.server.web.request.BodyDecoder;
import dev.shardwire.server.web.request.BodyFilter;
import dev.shardwire.server.web.request.Logins;
import dev.shardwire.server.web.request.Uploads;
import dev.shardwire.server.web.request.UrlEscaper;
import dev.shardwire.wire.Limits;
import dev.shardwire.wire.json.Json;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.annotation.Order;
import org.springframework.format.FormatterRegistry;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.result.method.annotation.ArgumentResolverConfigurer;
import reactor.netty.NettyPipeline;
import tools.jackson.databind.json.JsonMapper;

@Configuration(proxyBeanMethods = false)
@Import({Accepting.class, Logins.class, Uploads.class})
class RequestConfiguration implements WebFluxConfigurer {
    private static final int READ_BYTES = 128 * 1024;

    /** A socket then gets 1 MiB in its turn, as with Netty's own sizes. */
    private static final int READS_IN_A_ROW = 8;

    private final Limits limits;

    RequestConfiguration(Limits limits) {
        this.limits = limits;
    }

    /** REST answers are written as socket frames are. */
    @Bean
    static JsonMapper jsonMapper() {
        return Json.MAPPER;
    }

    @Bean
    static NettyServerCustomizer urlEscaper() {
        UrlEscaper escaper = new UrlEscaper();
        return server -> server.doOnChannelInit((observer, channel, address) ->
                channel.pipeline().addBefore(NettyPipeline.HttpTrafficHandler, "urlEscaper", escaper));
    }

    /** Netty reads at most 64 KiB at once, and a longer frame then costs further reads and a copy to join them. */
    @Bean
    static NettyServerCustomizer largerReads() {
        var sizes = new AdaptiveRecvByteBufAllocator(DEFAULT_MINIMUM, DEFAULT_INITIAL, READ_BYTES)
                .maxMessagesPerRead(READS_IN_A_ROW);
        return server -> server.childOption(ChannelOption.RECVBUF_ALLOCATOR, sizes);
    }

    @Bean
    static NettyServerCustomizer acceptingCustomizer(Accepting accepting) {
        return server -> server.doOnBound(bound -> bound.channel().pipeline().addFirst(accepting));
    }

    @Bean
    static NettyServerCustomizer loginsCustomizer(Logins logins) {
        return server -> server.doOnChannelInit(
                (observer, channel, address) -> logins.watch(channel.pipeline(), NettyPipeline.HttpTrafficHandler));
    }

    @Bean
    static NettyServerCustomizer uploadsCustomizer(Uploads uploads) {
        return server -> server.doOnChannelInit(
                (observer, channel, address) -> uploads.watch(channel.pipeline(), NettyPipeline.HttpTrafficHandler));
    }

    @Bean
    @Order(TokenFilter.ORDER + 1)
    BodyFilter bodyFilter() {
        return new BodyFilter(limits);
    }

    @Override
    public void configureHttpMessageCodecs(ServerCodecConfigurer codecs) {
        codecs.customCodecs().register(new BodyDecoder(limits));
    }

    @Override
    public void configureArgumentResolvers(ArgumentResolverConfigurer resolvers) {
        resolvers.addCustomResolver(new CallerResolver());
    }

    /** Lets enum values in a query take any letter case. */
    @Override
    public void addFormatters(FormatterRegistry registry) {
        ApplicationConversionService.addApplicationConverters(registry);
    }
}
