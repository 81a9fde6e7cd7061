package dev.shardwire.server.web;

import dev.shardwire.server.web.access.AuthSettings;
import dev.shardwire.server.web.access.BindAddress;
import dev.shardwire.server.web.access.CallerResolver;
import dev.shardwire.server.web.access.ClaimSettings;
import dev.shardwire.server.web.access.IssuerSettings;
import dev.shardwire.server.web.access.OriginGuard;
import dev.shardwire.server.web.access.ServiceToken;
import dev.shardwire.server.web.access.TokenFilter;
import dev.shardwire.server.web.access.Tokens;
import dev.shardwire.server.web.access.UnknownSettings;
import dev.shardwire.server.web.replica.Addresses;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.web.server.ConfigurableWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;

@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({AuthSettings.class, IssuerSettings.class, ClaimSettings.class})
class AccessConfiguration {
    /** Runs before any bean is made, so that a misspelling is reported rather than what follows from it. */
    @Bean
    static BeanFactoryPostProcessor noUnknownSettings(ConfigurableEnvironment environment) {
        return beans -> UnknownSettings.refuse(environment);
    }

    @Bean
    Tokens tokens(AuthSettings auth, IssuerSettings issuer, ClaimSettings claims) {
        return new Tokens(auth, issuer, claims);
    }

    /** Lazy, because the naming service calls nobody and so needs no credentials. */
    @Bean
    @Lazy
    ServiceToken serviceToken(Environment environment, AuthSettings auth, IssuerSettings issuer) {
        return new ServiceToken(environment.getRequiredProperty("spring.application.name"), auth, issuer);
    }

    @Bean
    BindAddress bindAddress(ServerProperties server, AuthSettings auth, Tokens tokens) {
        return BindAddress.choose(server.getAddress(), auth, tokens);
    }

    @Bean
    WebServerFactoryCustomizer<ConfigurableWebServerFactory> bindAddressCustomizer(BindAddress bind) {
        return factory -> factory.setAddress(bind.address());
    }

    @Bean
    @Order(2)
    OriginGuard originGuard(AuthSettings auth, Tokens tokens, Addresses addresses) {
        return new OriginGuard(auth, tokens, addresses);
    }

    @Bean
    @Order(TokenFilter.ORDER)
    TokenFilter tokenFilter(Tokens tokens) {
        return new TokenFilter(tokens);
    }

    @Bean
    SmartInitializingSingleton everyHandlerGuarded(
            @Qualifier("requestMappingHandlerMapping") RequestMappingHandlerMapping handlers) {
        return () -> CallerResolver.requireEveryHandlerGuarded(handlers);
    }
}
