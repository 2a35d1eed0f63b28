"""Annotation tools' own files: brat, WebAnno, CoNLL and spaCy's DocBin."""
