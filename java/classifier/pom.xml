<?xml version="1.0" encoding="UTF-8"?>
<!-- weka.classifiers.meta.OmniGA. Weka 3.6 and 3.8 differ in their binaries, so each has a jar. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>omniga</groupId>
  <artifactId>omniga-classifier</artifactId>
  <version>1</version>

  <properties>
    <!-- It runs in the user's Weka, on whatever Java that has. -->
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2017-06-20T00:00:00Z</project.build.outputTimestamp>
    <weka.series>3.8</weka.series>
    <weka.version>3.8.7</weka.version>
  </properties>

  <profiles>
    <profile>
      <id>weka-3.6</id>
      <properties>
        <weka.series>3.6</weka.series>
        <weka.version>3.6.12</weka.version>
      </properties>
    </profile>
  </profiles>

  <dependencies>
    <dependency>
      <groupId>nz.ac.waikato.cms.weka</groupId>
      <artifactId>weka-stable</artifactId>
      <version>${weka.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <directory>../target/weka-${weka.series}</directory>
    <finalName>classifier-for-weka-${weka.series}</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/common</root>
                <root>${project.basedir}/src/weka-${weka.series}</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.1</version>
        <configuration>
          <outputDirectory>${project.basedir}/../target</outputDirectory>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
