"""The files of SAS, Stata and SPSS."""
