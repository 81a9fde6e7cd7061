# One image for each service: docker build --build-arg SERVICE=bus-router -t shardwire/bus-router:0.1.0 .

# This stage does not depend on SERVICE, so the three images share one build.
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/root/.m2,sharing=locked \
    mvn -B -q -Dquick -Dmaven.test.skip=true -pl naming-service,bus-router,p2p-gateway,cli -am package

FROM eclipse-temurin:17-jre-noble AS extract
ARG SERVICE=naming-service
WORKDIR /work
COPY --from=build /src/${SERVICE}/target/${SERVICE}.jar service.jar
RUN java -Djarmode=tools -jar service.jar extract --destination extracted

FROM eclipse-temurin:17-jre-noble
# The shardwire command comes first, so that the three images share its layers.
WORKDIR /app/cli
COPY --from=build /src/cli/target/lib lib
COPY --from=build /src/cli/target/shardwire.jar shardwire.jar
COPY cli/shardwire.sh shardwire
RUN chmod a+rx shardwire && ln -s /app/cli/shardwire /usr/local/bin/shardwire

WORKDIR /app
COPY --from=extract /work/extracted/lib lib
COPY --from=extract /work/extracted/service.jar service.jar
COPY scripts/image/healthcheck.sh healthcheck.sh
RUN chmod a+r healthcheck.sh
COPY scripts/image/archive-classes.sh archive-classes.sh
# A class-data archive holds only for the JVM and the very jars that it was made with, so it is made in this stage.
# Without a network, the service that it starts cannot reach a real Redis or naming service of the building machine.
RUN --network=none bash archive-classes.sh

# On this address a service refuses to start without either a key or shardwire.auth.trusted-network.
ENV SERVER_ADDRESS=0.0.0.0
ENV SERVER_PORT=8080
# The rest of the memory is for socket buffers and the JVM itself. A heap that starts small collects far more often.
# On a heap of this size, Netty's default allocator would make and clear each large buffer afresh.
# Its search for leaked buffers takes a stack trace for one in 128, and is left to the tests.
# Messages are copied into new memory all the time, and fetching that further ahead saves waiting for it.
# The optimising compiler begins later than usual, or on few cores it would slow the start with code that runs only then.
ENV JDK_JAVA_OPTIONS="-XX:InitialRAMPercentage=50 -XX:MaxRAMPercentage=50 -XX:AllocatePrefetchDistance=512 -XX:AllocatePrefetchLines=6 -XX:Tier4InvocationThreshold=10000 -XX:Tier4CompileThreshold=30000 -Dio.netty.allocator.type=pooled -Dio.netty.leakDetection.level=disabled"
USER 10001:10001
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s CMD ["bash", "/app/healthcheck.sh"]
ENTRYPOINT ["java", "-XX:SharedArchiveFile=/app/service.jsa", "-XX:+ExitOnOutOfMemoryError", "-jar", "/app/service.jar"]
