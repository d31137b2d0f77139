$PROGRAM 7> >(cat)
