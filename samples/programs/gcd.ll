; while (*a != *b) { if (*a > *b) *a -= *b; else *b -= *a; } return *a;
define i32 @gcd(ptr %a, ptr %b) {
entry:
  br label %head
head:
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %differ = icmp ne i32 %x, %y
  br i1 %differ, label %compare, label %done
compare:
  %above = icmp ugt i32 %x, %y
  br i1 %above, label %cut_a, label %cut_b
cut_a:
  %less_a = sub i32 %x, %y
  store i32 %less_a, ptr %a
  br label %head
cut_b:
  %less_b = sub i32 %y, %x
  store i32 %less_b, ptr %b
  br label %head
done:
  ret i32 %x
}
