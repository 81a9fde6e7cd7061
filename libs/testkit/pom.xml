<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardwire</groupId>
    <artifactId>shardwire</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>testkit</artifactId>
  <description>A real Redis, real processes and faulty links for tests</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>wire</artifactId>
      <!-- Only for ScriptedService, whose users are clients and so have it. -->
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
    </dependency>
  </dependencies>
</project>
