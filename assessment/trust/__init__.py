"""When not to rely on a grade: answers unlike the training data, and the other doubts."""
