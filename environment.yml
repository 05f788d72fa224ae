# Python, the JDK, Maven and this package in one command: conda env create -f environment.yml
name: omniga
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - openjdk>=17
  - maven
  - pip
  - pip:
      - -e .[test]
