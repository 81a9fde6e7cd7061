<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardwire</groupId>
    <artifactId>shardwire</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>bus-client</artifactId>
  <description>The bus protocol, and a client whose subscriptions resume by themselves</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>wire</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>naming-client</artifactId>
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
