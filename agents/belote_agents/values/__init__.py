"""What each action is worth, in given deals, if given players go on. Search, advice and the learners all ask here."""
