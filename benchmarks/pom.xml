<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardwire</groupId>
    <artifactId>shardwire</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>benchmarks</artifactId>
  <description>Side by side with NATS, Mosquitto, etcd and Eureka</description>

  <properties>
    <jmh.version>1.37</jmh.version>
    <jnats.version>2.26.4</jnats.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>naming-client</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>bus-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.nats</groupId>
      <artifactId>jnats</artifactId>
      <version>${jnats.version}</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>runtime</scope>
    </dependency>
    <!-- Its codec is plain Java. -->
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>p2p-gateway</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- These only have to be built first. -->
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>naming-service</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>bus-router</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <excludeTypes>pom</excludeTypes>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
