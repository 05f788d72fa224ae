"""The conjunctive clause evolutionary algorithm of Hanley et al., and its DNF stage."""
