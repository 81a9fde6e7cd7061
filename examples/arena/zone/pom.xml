<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardwire</groupId>
    <artifactId>shardwire</artifactId>
    <version>0.1.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>arena-zone</artifactId>
  <description>The example game's zone server, in plain Java</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>naming-client</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>bus-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>${project.artifactId}</finalName>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
