package dev.shardwire.cloud;

import dev.shardwire.naming.client.NamingClient;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.client.CommonsClientAutoConfiguration;
import org.springframework.cloud.client.ConditionalOnDiscoveryEnabled;
import org.springframework.cloud.client.ReactiveCommonsClientAutoConfiguration;
import org.springframework.cloud.client.discovery.composite.reactive.ReactiveCompositeDiscoveryClientAutoConfiguration;
import org.springframework.cloud.commons.util.InetUtils;
import org.springframework.cloud.loadbalancer.annotation.LoadBalancerClients;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import reactor.netty.resources.LoopResources;

/** One naming client for the application, and what Spring Cloud needs on top of it. */
@AutoConfiguration(
        before = {
            CommonsClientAutoConfiguration.class,
            ReactiveCommonsClientAutoConfiguration.class,
            ReactiveCompositeDiscoveryClientAutoConfiguration.class
        })
@ConditionalOnDiscoveryEnabled
@ConditionalOnBooleanProperty(name = "shardwire.discovery.enabled", matchIfMissing = true)
@EnableConfigurationProperties(ShardwireSettings.class)
@LoadBalancerClients(defaultConfiguration = {LiveInstances.PerService.class, CheckedInstances.PerService.class})
public class ShardwireAutoConfiguration {
    @Bean
    @ConditionalOnMissingBean
    NamingToken shardwireNamingToken(ShardwireSettings settings) {
        return settings.naming()::token;
    }

    @Bean
    NamingThread shardwireNamingThread() {
        return new NamingThread(LoopResources.create("shardwire-naming", 1, true));
    }

    @Bean
    @ConditionalOnMissingBean
    NamingClient shardwireNamingClient(ShardwireSettings settings, NamingToken token, NamingThread thread) {
        NamingClient.Builder client = NamingClient.to(settings.naming().urls())
                .token(token::current)
                .loop(thread.loops().onServer(LoopResources.DEFAULT_NATIVE).next());
        List<String> watch = settings.discovery().watch();
        return (watch == null ? client : client.watch(watch)).start();
    }

    @Bean
    Directory shardwireDirectory(NamingClient naming, ShardwireSettings settings) {
        return new Directory(naming, settings.discovery().timeout());
    }

    @Bean
    @ConditionalOnBooleanProperty(name = "spring.cloud.discovery.blocking.enabled", matchIfMissing = true)
    ShardwireDiscoveryClient shardwireDiscoveryClient(Directory directory) {
        return new ShardwireDiscoveryClient(directory);
    }

    @Bean
    @ConditionalOnBooleanProperty(name = "spring.cloud.discovery.reactive.enabled", matchIfMissing = true)
    ShardwireReactiveDiscoveryClient shardwireReactiveDiscoveryClient(Directory directory) {
        return new ShardwireReactiveDiscoveryClient(directory);
    }

    @Bean
    ChangeEvents shardwireChangeEvents(NamingClient naming, ApplicationContext context) {
        return new ChangeEvents(naming, context);
    }

    @Bean
    Heartbeats shardwireHeartbeats() {
        return new Heartbeats();
    }

    @Bean
    KeptEntry shardwireKeptEntry(NamingClient naming, ApplicationContext context) {
        KeptEntry kept = new KeptEntry(naming, context);
        naming.addListener(kept);
        return kept;
    }

    @Bean
    SelfRegistration shardwireSelfRegistration(
            KeptEntry kept, ShardwireSettings settings, InetUtils network, ConfigurableApplicationContext context) {
        return new SelfRegistration(kept, settings.discovery(), network::findFirstNonLoopbackAddress, context);
    }

    @Bean
    EntryRemoval shardwireEntryRemoval(KeptEntry kept, NamingClient naming, ShardwireSettings settings) {
        return new EntryRemoval(kept, naming, settings.discovery().timeout());
    }

    /** Reactor Netty's shared threads stop with the web server, before the client has taken its leave. */
    record NamingThread(LoopResources loops) implements DisposableBean {
        @Override
        public void destroy() {
            loops.disposeLater(Duration.ZERO, Duration.ofSeconds(1)).block();
        }
    }
}
