# The children inherit standard error, so cat ends only when they all have.
for _ in 1 2 3 4 5 6 7 8; do
    $PROGRAM 2>&1 > /dev/null | cat > /dev/null
done
echo "no child is left"
