<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardwire</groupId>
    <artifactId>shardwire</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>peer-client</artifactId>
  <description>Clients of the gateway: a peer, and the calls of a server that manages peers</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>wire</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
