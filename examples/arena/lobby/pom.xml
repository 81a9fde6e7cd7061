<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardwire</groupId>
    <artifactId>shardwire</artifactId>
    <version>0.1.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>arena-lobby</artifactId>
  <description>The example game's lobby, and its page</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>shardwire-spring-cloud-starter</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>bus-client</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.shardwire</groupId>
      <artifactId>peer-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webmvc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.security</groupId>
      <artifactId>spring-security-oauth2-jose</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>${project.artifactId}</finalName>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- The JavaScript client, which your own project would install with npm. -->
      <resource>
        <directory>../../../libs/js/src</directory>
        <targetPath>static/shardwire</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
