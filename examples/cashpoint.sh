#!/bin/sh
# An implementation of cashpoint.lnt. It reads a label a line, and answers in the same way.
# An argument names a fault to build in:
#   wrong-value     pays twenty for fifty
#   missing-output  does not return the card after CANCEL
#   extra-output    returns a card that it has kept
#   wrong-state     does not count anew for the next card
fault=${1-}
case $fault in
  '' | wrong-value | missing-output | extra-output | wrong-state) ;;
  *) echo "no such fault: $fault" >&2 && exit 2 ;;
esac
state=idle left=3 balance=100

# The account is filled up after each refusal.
withdraw() {
  if [ "$balance" -lt "$2" ]; then
    echo DECLINE
    balance=100
  else
    if [ "$fault" = wrong-value ]; then echo 'CASH !TWENTY'; else echo "CASH !$1"; fi
    balance=$((balance - $2))
  fi
  echo EJECT
  state=idle
}

while read -r label; do
  case "$state $label" in
    'idle CARD')
      state=pin
      [ "$fault" = wrong-state ] || left=3
      ;;
    'pin PIN !RIGHT')
      echo WELCOME
      state=amount
      ;;
    'pin PIN !WRONG')
      left=$((left - 1))
      if [ "$left" -gt 0 ]; then
        echo "RETRY !$left"
      else
        echo KEEP
        [ "$fault" != extra-output ] || echo EJECT
        state=idle left=3
      fi
      ;;
    'amount AMOUNT !TWENTY') withdraw TWENTY 20 ;;
    'amount AMOUNT !FIFTY') withdraw FIFTY 50 ;;
    'pin CANCEL' | 'amount CANCEL')
      [ "$fault" = missing-output ] || echo EJECT
      state=idle
      ;;
    *) echo "ignored in the state $state: $label" >&2 ;;
  esac
done
