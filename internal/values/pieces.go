package values

// Piece is literal text, or a placeholder if Ref is set.
type Piece struct {
	Text string
	Ref  *Reference
}

// Split cuts text into literals and placeholders as Expand does, with the escapes undone.
func Split(text string) ([]Piece, error) {
	found, err := split(text)
	pieces := make([]Piece, len(found))
	for i, p := range found {
		pieces[i] = Piece{Text: p.text, Ref: p.ref}
	}
	return pieces, err
}
