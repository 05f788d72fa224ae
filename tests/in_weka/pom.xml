<?xml version="1.0" encoding="UTF-8"?>
<!-- The whole of Weka 3.8, for the tests to install the package in. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>omniga</groupId>
  <artifactId>weka-for-tests</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>nz.ac.waikato.cms.weka</groupId>
      <artifactId>weka-stable</artifactId>
      <version>3.8.7</version>
    </dependency>
  </dependencies>
</project>
